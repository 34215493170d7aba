/**
 * The chat. The server keeps the conversation and says what to show, and all of that is inserted as text.
 */
function seluBridgeStartChat( chat ) {
	const texts = JSON.parse( decodeURIComponent( chat.dataset.texts ) );
	const part = ( name ) => chat.querySelector( `[data-part="${ name }"]` );
	const form = ( task ) => chat.querySelector( `[data-task="${ task }"]` );
	const log = part( 'log' );
	const input = form( 'send' ).elements.text;
	const MAX_FAILED_STEPS = 4;
	/** Set once there is a conversation. Until then, showing the page makes no request. */
	const FLAG = `selu-bridge-chat ${ chat.dataset.url }`;

	let state = { items: [], account: {}, next_step_in: null };
	/** By key, the element of each item and the JSON that it was drawn from. */
	let drawn = new Map();
	/** Counts requests, so that a slow one cannot overwrite what a later one has shown. */
	let latest = 0;
	let timer;
	let failedSteps = 0;
	/** How often in a row it has asked about a call that runs on. It asks ever more slowly. */
	let polls = 0;
	/** The card whose confirmation got no answer. */
	let doubtfulCard;
	let isSubmitting = false;
	/** True or false once the person has opened or closed the sign-in. */
	let wantsSignIn;
	let wantsNewCode = false;

	const make = ( tag, properties, ...children ) => {
		const element = Object.assign( document.createElement( tag ), properties );
		element.append( ...children.filter( Boolean ) );
		return element;
	};

	/** A browser may forbid storage. The chat then comes back only with the next message. */
	const storage = ( use ) => {
		try {
			return use( localStorage );
		} catch {
			return null;
		}
	};

	const setText = ( element, text ) => {
		// A screen reader would repeat a text that is set again.
		if ( element.textContent !== text ) {
			element.textContent = text;
		}
	};

	const showProgress = ( status, note = '' ) => {
		setText( part( 'progress' ), status || note );
		part( 'progress' ).classList.toggle( 'is-working', Boolean( status ) );
	};

	const valueList = ( values ) => values?.length && make( 'dl', {}, ...values.flatMap( ( [ label, value ] ) => [ make( 'dt', {}, label ), make( 'dd', {}, value ) ] ) );

	const card = ( item ) => {
		// The second half of a double click could hit a button that has just taken the first one's place.
		const button = ( task, label, className ) => make( 'button', { type: 'button', className, onclick: ( event ) => event.detail < 2 && decide( item.key, task ) }, label );
		const buttons = {
			unconfirmed: () => [ button( 'approve', texts.approve, texts.button ), button( 'decline', texts.decline, 'is-plain' ) ],
			with_staff: () => [ button( 'decline', texts.withdraw, 'is-plain' ) ],
		}[ item.state ];
		return make(
			'div',
			{ className: `is-card is-${ item.state }`, role: 'group', ariaLabel: item.title, tabIndex: -1 },
			make( 'p', { className: 'is-title' }, item.title ),
			item.summary && make( 'p', { className: 'is-summary' }, item.summary ),
			valueList( item.values ),
			item.result?.length && make( 'details', {}, make( 'summary', {}, texts.details ), valueList( item.result ) ),
			make( 'p', { className: 'is-status' }, item.status ),
			buttons && make( 'div', { className: 'is-buttons' }, ...buttons() )
		);
	};

	/** One that is still being sent is hidden from screen readers, which would read it twice. */
	const message = ( { key, kind, text } ) => make( 'div', { className: `is-${ kind }`, ariaHidden: key === 'sending' || null }, texts[ kind ] && make( 'span', { className: 'is-author' }, `${ texts[ kind ] } ` ), make( 'p', { dir: 'auto' }, text ) );

	/** Leaves unchanged items alone, so that a screen reader reads only what is new. */
	const drawItems = ( items ) => {
		const before = drawn;
		drawn = new Map();
		for ( const item of items ) {
			const json = JSON.stringify( item );
			const kept = before.get( item.key );
			drawn.set( item.key, kept?.json === json ? kept : { json, element: item.kind === 'card' ? card( item ) : message( item ) } );
		}
		let focused;
		for ( const [ key, { element } ] of before ) {
			if ( drawn.get( key )?.element !== element ) {
				focused = element.contains( document.activeElement ) ? key : focused;
				element.remove();
			}
		}
		let previous = log.firstElementChild;
		let newest;
		for ( const { element } of drawn.values() ) {
			if ( previous.nextElementSibling !== element ) {
				previous.after( element );
				newest = element;
			}
			previous = element;
		}
		drawn.get( focused )?.element.focus();
		if ( newest ) {
			// To the end, unless that would hide the start of what is new.
			log.scrollTop = newest.offsetTop;
			if ( chat.contains( document.activeElement ) ) {
				( newest.matches( '.is-card' ) ? newest : form( 'send' ) ).scrollIntoView( { block: 'nearest' } );
			}
		}
	};

	const drawSignIn = () => {
		const { account } = state;
		const isOpen = ! account.signed_in_as && ( wantsSignIn ?? Boolean( state.needs_sign_in || account.code_sent ) );
		const shownField = () => [ ...part( 'sign-in' ).querySelectorAll( 'input, a' ) ].find( ( field ) => field.offsetParent );
		const [ fieldBefore, hadFocus ] = [ shownField(), chat.contains( document.activeElement ) ];

		part( 'sign-in' ).hidden = ! isOpen;
		part( 'open-sign-in' ).hidden = isOpen || Boolean( account.signed_in_as ) || ! state.items.length;
		part( 'sign-out' ).hidden = ! account.signed_in_as;
		setText( part( 'account' ), account.signed_in_as ?? '' );
		if ( account.sign_out ) {
			part( 'sign-out' ).href = returningHere( account.sign_out );
		}
		if ( form( 'verify' ) ) {
			form( 'mail_code' ).hidden = Boolean( account.code_sent ) && ! wantsNewCode;
			form( 'verify' ).hidden = ! account.code_sent;
			setText( part( 'code-sent' ), account.code_sent ?? '' );
		}
		// Not while the person is typing a message, or is elsewhere on the page.
		if ( hadFocus && shownField() !== fieldBefore && ! ( document.activeElement === input && input.value ) ) {
			( shownField() ?? input ).focus();
			shownField()?.form?.scrollIntoView( { block: 'nearest' } );
		}
	};

	const returningHere = ( address ) => {
		const url = new URL( address );
		url.searchParams.set( 'redirect_to', location.href );
		return url;
	};

	const draw = () => {
		drawItems( state.items );
		drawSignIn();
		showProgress( state.status ?? '', state.note );
		part( 'retry' ).hidden = ! state.may_retry;
		part( 'delete' ).hidden = ! state.items.length;
		form( 'send' ).querySelector( 'button' ).ariaDisabled = String( Boolean( state.is_busy ) );
	};

	/** Rejects with what to tell the person. `isRefusal` is false if no answer of the plugin's arrived. */
	const post = async ( task, fields = {} ) => {
		const options = { method: 'POST', credentials: 'include', body: new URLSearchParams( { ...fields, task } ) };
		const answer = await fetch( chat.dataset.url, options ).then( ( response ) => response.json() ).catch( () => null );
		if ( ! answer?.account ) {
			throw Object.assign( new Error( answer?.error ?? texts.offline ), { isRefusal: Boolean( answer?.error ) } );
		}
		return answer;
	};

	/** Does a task, shows the conversation as it then is, and goes on with its next step. */
	const update = async ( task, fields ) => {
		clearTimeout( timer );
		const number = ++latest;
		const answer = await post( task, fields ).catch( ( error ) => error );
		if ( number !== latest ) {
			return ! ( answer instanceof Error );
		}
		if ( answer instanceof Error ) {
			recover( task, answer, fields );
			return false;
		}
		[ state, failedSteps, polls ] = [ answer, 0, task === 'step' && ! answer.is_busy ? polls + 1 : 0 ];
		const isLost = state.items.some( ( item ) => item.key === doubtfulCard && item.state === 'unconfirmed' );
		if ( isLost || part( 'error' ).textContent === texts.offline ) {
			setText( part( 'error' ), isLost ? texts.offline : '' );
		}
		doubtfulCard = undefined;
		storage( ( store ) => state.items.length ? store.setItem( FLAG, '1' ) : store.removeItem( FLAG ) );
		draw();
		stepIn( state.next_step_in && Math.max( state.next_step_in, Math.min( polls / 2, 20 ) ) );
		return true;
	};

	const stepIn = ( seconds ) => {
		if ( seconds !== null ) {
			timer = setTimeout( () => ( state.is_busy || ! document.hidden ) && update( 'step' ), seconds * 1000 );
		}
	};

	const recover = ( task, error, fields ) => {
		doubtfulCard = task === 'approve' && ! error.isRefusal ? fields.card : doubtfulCard;
		// A proxy may have given up on a slow model or tool while the server works on.
		if ( ! error.isRefusal && [ 'step', 'approve' ].includes( task ) && ++failedSteps < MAX_FAILED_STEPS ) {
			stepIn( failedSteps * 2 );
			return;
		}
		failedSteps = 0;
		if ( task === 'step' ) {
			state = { ...state, status: '', is_busy: false, may_retry: true, next_step_in: null };
		}
		draw();
		setText( part( 'error' ), error.message );
		stepIn( state.next_step_in );
	};

	/** For what the person does. One thing at a time, so that a double click counts once. */
	const act = async ( work ) => {
		if ( ! isSubmitting ) {
			isSubmitting = true;
			setText( part( 'error' ), '' );
			await work().catch( ( error ) => {
				draw();
				setText( part( 'error' ), error.message );
			} );
			isSubmitting = false;
		}
	};

	const decide = ( key, task ) => act( () => {
		showProgress( texts.working );
		return update( task, { card: key } );
	} );

	const send = async () => {
		const text = input.value;
		input.value = '';
		wantsSignIn = undefined;
		drawItems( [ ...state.items, { key: 'sending', kind: 'person', text: text.trim() } ] );
		showProgress( texts.thinking );
		if ( ! await update( 'send', { text } ) ) {
			input.value = text + input.value;
		}
	};

	const signIn = async ( submitted ) => {
		showProgress( texts.working );
		await post( submitted.dataset.task, Object.fromEntries( new FormData( submitted ) ) );
		wantsNewCode = false;
		form( 'verify' ).reset();
		await update( 'read' );
	};

	chat.addEventListener( 'submit', ( event ) => {
		event.preventDefault();
		if ( event.target !== form( 'send' ) ) {
			act( () => signIn( event.target ) );
		} else if ( input.value.trim() && ! state.is_busy ) {
			act( send );
		}
	} );

	input.addEventListener( 'keydown', ( event ) => {
		// Enter also ends the choice of a character in an input method.
		if ( event.key === 'Enter' && ! event.shiftKey && ! event.isComposing ) {
			event.preventDefault();
			form( 'send' ).requestSubmit();
		}
	} );

	part( 'retry' ).addEventListener( 'click', () => act( () => {
		input.focus();
		showProgress( texts.thinking );
		return update( 'retry' );
	} ) );
	part( 'delete' ).addEventListener( 'click', () => confirm( texts.delete ) && act( () => {
		input.focus();
		wantsSignIn = false;
		return update( 'delete' );
	} ) );
	for ( const [ name, wanted ] of [ [ 'open-sign-in', true ], [ 'close-sign-in', false ] ] ) {
		part( name ).addEventListener( 'click', () => {
			wantsSignIn = wanted;
			drawSignIn();
		} );
	}
	part( 'new-code' )?.addEventListener( 'click', () => {
		wantsNewCode = true;
		drawSignIn();
	} );
	part( 'password' ).href = returningHere( part( 'password' ).href );
	form( 'send' ).querySelector( 'button' ).disabled = false;

	/** Also on coming back to this tab, as the chat may have gone on or ended in another. */
	const resume = () => ! document.hidden && ! isSubmitting && ! state.is_busy && ( state.items.length || storage( ( store ) => store.getItem( FLAG ) ) ) && update( 'read' );
	document.addEventListener( 'visibilitychange', resume );
	resume();
}

( () => {
	const start = () => document.querySelectorAll( '.selu-bridge-chat' ).forEach( seluBridgeStartChat );
	// A plugin that optimises scripts may have moved this one ahead of the markup.
	document.readyState === 'loading' ? document.addEventListener( 'DOMContentLoaded', start ) : start();
} )();
